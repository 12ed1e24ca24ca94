"""Routes for load balancers and monitoring."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from ownhand.api.call import Call
from ownhand.api.problems import documented
from ownhand.api.routing import needs, router_for
from ownhand.service.administration import collections
from ownhand.service.runtime import metrics
from ownhand.storage.errors import Unavailable

probes, router = APIRouter(tags=["operations"]), router_for("operations")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@probes.get("/healthz")
async def healthz() -> Health:
    """The process is alive."""
    return Health()


@probes.get("/readyz", responses=documented("unavailable"))
async def readyz(request: Request) -> Health:
    """The database takes writes, its schema is this release's, and the master keys open all of it."""
    await request.state.readiness.check()
    return Health()


@router.get("/metrics", name="metrics", response_class=PlainTextResponse)
async def get_metrics(call: Annotated[Call, needs("metrics")]) -> Response:
    """Prometheus metrics. Scope: `metrics`, on all collections."""
    try:
        lengths = await call.runtime.read(collections.queue_lengths)
    except Unavailable:  # the other metrics matter most just now
        lengths = {}
    return Response(metrics.exposition(lengths), media_type=CONTENT_TYPE_LATEST)
