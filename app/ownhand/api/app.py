"""The ASGI application."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.routing import compile_path
from starlette.types import ASGIApp

from ownhand.api import document
from ownhand.api.middleware import Middleware
from ownhand.api.routes import (
    checks,
    collections,
    enrolment,
    history,
    keys,
    oidc,
    operations,
    users,
    verification,
    webhook,
)
from ownhand.service.application import running
from ownhand.service.runtime.readiness import Readiness
from ownhand.storage.store import Store


def create_app(store: Store, pages: Sequence[APIRouter] = ()) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        async with running(store) as runtime:
            yield {"runtime": runtime, "readiness": Readiness(runtime)}

    app = FastAPIOffline(
        title="ownhand",
        version=version("ownhand"),
        description=document.DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,  # a path with an empty user id must not turn into another call
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, Exception), _pass_on),
        telemetry={"tracing": False, "metrics": False, "logs": False},  # they would carry user ids out
    )
    for router in (collections, enrolment, verification, checks, users, history, keys, oidc, webhook, operations):
        app.include_router(router.router)
    app.include_router(operations.probes)
    for page in pages:
        app.include_router(page, include_in_schema=False)
    document.complete(app)
    return Middleware(app, store.settings)


async def _pass_on(request: Request, error: Exception) -> Response:
    """Leave every error to `Middleware`, in place of FastAPI's own replies, which echo the request."""
    if isinstance(error, HTTPException) and error.status_code == 405:  # Starlette names one route's methods only
        for path, methods in request.app.openapi()["paths"].items():
            if compile_path(path)[0].match(request.scope["path"].removeprefix(request.scope.get("root_path", ""))):
                raise HTTPException(405, headers={"Allow": ", ".join(map(str.upper, methods))})
    raise error
