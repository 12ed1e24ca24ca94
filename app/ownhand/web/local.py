"""What the demo's and the tour's applications share."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse

from ownhand.service.errors import Refusal
from ownhand.service.validation import describe


def local_app(more_hosts: Sequence[str] = (), **options: Any) -> FastAPI:
    """Make an application that needs no API key, and answers only under this computer's own names."""
    app = FastAPI(
        openapi_url=None,
        exception_handlers=dict.fromkeys((RequestValidationError, Refusal), _refuse),
        telemetry={"tracing": False, "metrics": False, "logs": False},
        **options,
    )
    # Another site could otherwise point its own name at this port, and read the visitor's rhythm.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost", *more_hosts])
    return app


async def _refuse(_request: Request, error: Exception) -> Response:
    """FastAPI's own reply echoes the request, and fails on a NaN in it."""
    refusal = describe(error.errors()[0]) if isinstance(error, RequestValidationError) else error
    return JSONResponse({"detail": str(refusal)}, 400)
