"""The demo's web application. It calls the service's code directly, so there is no API key at all."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from typing_extensions import TypedDict

from ownhand.inputs.free_text.kind import TextEvent
from ownhand.inputs.keys.events import KeyEvents
from ownhand.inputs.signature.strokes import Strokes
from ownhand.service.application import running
from ownhand.service.verification.watch import Watching
from ownhand.storage.store import Store
from ownhand.web.demo.exercises import EXERCISES, Name
from ownhand.web.demo.walkthrough import Progress, Trial, Walkthrough
from ownhand.web.local import local_app
from ownhand.web.pages import STATIC

_MOST_BYTES = 512 * 1024  # more than the longest signature
_HEADERS = {"Cache-Control": "no-cache", "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}


class Sample(TypedDict, total=False):
    """The service refuses any but the value of the exercise that is named."""

    typing: KeyEvents
    pin: KeyEvents
    signature: Strokes
    watching: list[TextEvent]


async def _walkthrough(request: Request, exercise: Name = "typing") -> Walkthrough:
    walkthrough: Walkthrough = request.state.walkthroughs[exercise]
    return walkthrough


Chosen = Annotated[Walkthrough, Depends(_walkthrough)]

router = APIRouter()


@router.get("/")
async def page() -> Response:
    return FileResponse(STATIC / "demo" / "index.html")


@router.get("/progress")
async def progress(walkthrough: Chosen) -> Progress:
    return walkthrough.progress()


@router.delete("/progress")
async def start_over(walkthrough: Chosen) -> Progress:
    return await walkthrough.start_over()


@router.post("/learn")
async def learn(walkthrough: Chosen, sample: Sample) -> Progress:
    return await walkthrough.learn(sample)


@router.post("/judge")
async def judge(walkthrough: Chosen, sample: Sample) -> Trial:
    return await walkthrough.judge(sample)


@router.post("/watch")
async def watch(walkthrough: Chosen, session: str, sample: Sample) -> Watching:
    return await walkthrough.watch(session, sample)


def create_app(store: Store, more_hosts: Sequence[str] = ()) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, object]]:
        async with running(store) as runtime:
            yield {
                "runtime": runtime,
                "walkthroughs": {name: await Walkthrough.begin(runtime, name) for name in EXERCISES},
            }

    app = local_app(more_hosts, lifespan=lifespan, max_body_size=_MOST_BYTES)
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.middleware("http")(_add_headers)
    return app


async def _add_headers(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response
