"""The usual design, as the baseline: FastAPI, the SQLAlchemy ORM, and a pickled scikit-learn MLP per user.

It gets ownhand's SQLite settings, which are as durable as the defaults and quicker, and it skips what ownhand
adds: keys, encryption, calibration, the replay check and lockout.
"""

import os
import pickle
import time
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from fastapi import Depends, FastAPI
from pydantic import BaseModel
from sklearn.neural_network import MLPClassifier
from sqlalchemy import ForeignKey, create_engine, event, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

engine = create_engine(f"sqlite:///{os.environ['USUAL_DATABASE']}", pool_size=64, connect_args={"timeout": 30})


@event.listens_for(engine, "connect")
def set_up(connection, _record):
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


class Base(DeclarativeBase):
    pass


class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    model: Mapped[bytes | None]
    features: Mapped[bytes] = mapped_column(deferred=True)


class Attempt(Base):
    __tablename__ = "attempts"
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    at: Mapped[float]
    score: Mapped[float]


class Event(BaseModel):
    key: str
    down: float
    up: float


class Sample(BaseModel):
    typing: list[Event]

    def features(self) -> list[float]:
        downs, ups = (np.array([getattr(one, edge) for one in self.typing]) for edge in ("down", "up"))
        return [*(ups - downs), *np.diff(downs), *(downs[1:] - ups[:-1])]


class Enrolment(BaseModel):
    samples: list[Sample]


class Verification(BaseModel):
    sample: Sample


def new_session() -> Iterator[Session]:
    with Session(engine) as session:
        yield session


Base.metadata.create_all(engine)
app = FastAPI()
Database = Annotated[Session, Depends(new_session)]


@app.get("/empty")
async def empty() -> dict[str, str]:
    return {}


@app.post("/users/{name}/samples")
def enrol(name: str, body: Enrolment, session: Database, train: bool = True) -> dict[str, str]:
    own = np.array([sample.features() for sample in body.samples])
    user = session.scalar(select(User).where(User.name == name)) or User(name=name)
    if train:
        others = np.vstack(
            [pickle.loads(one) for one in session.scalars(select(User.features).where(User.name != name))]
        )
        rows = np.vstack([own, others])
        mean, spread = rows.mean(axis=0), rows.std(axis=0)
        model = MLPClassifier(random_state=0).fit((rows - mean) / spread, [1] * len(own) + [0] * len(others))
        user.model = pickle.dumps((mean, spread, model))
    user.features = pickle.dumps(own)
    session.add(user)
    session.commit()
    return {"status": "enrolled"}


@app.post("/users/{name}/verify")
def verify(name: str, body: Verification, session: Database) -> dict[str, float | bool]:
    user = session.scalars(select(User).where(User.name == name)).one()
    mean, spread, model = pickle.loads(user.model)
    score = float(model.predict_proba((np.array([body.sample.features()]) - mean) / spread)[0, 1])
    session.add(Attempt(user_id=user.id, at=time.time(), score=score))
    session.commit()
    return {"accept": score >= 0.5, "score": score}
