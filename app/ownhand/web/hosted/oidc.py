"""OpenID Connect's routes: discovery, and the rest under /oidc/."""

from html import escape
from string import Template
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from ownhand.service.oidc import endpoints, requests
from ownhand.service.oidc.discovery import metadata
from ownhand.service.oidc.endpoints import Endpoint
from ownhand.service.oidc.models import Message, Reply
from ownhand.web.hosted.http import HEADERS, SMALL_BYTES, is_form, read_body
from ownhand.web.pages import STATIC

_REFUSED = Template((STATIC / "check" / "refused.html").read_text(encoding="utf-8"))

router = APIRouter()


@router.get("/.well-known/openid-configuration")
async def oidc_discovery(request: Request) -> Response:
    return JSONResponse(metadata(request.state.runtime.store.settings.base_url))


@router.get("/oidc/jwks")
async def oidc_keys(request: Request) -> Response:
    return JSONResponse(await endpoints.public_keys(request.state.runtime), headers={"Cache-Control": "max-age=300"})


@router.post("/oidc/par")
async def oidc_push(request: Request) -> Response:
    return _response(await _answer(request, requests.push))


@router.api_route("/oidc/authorize", methods=["GET", "POST"])
async def oidc_authorize(request: Request) -> Response:
    reply = await _answer(request, requests.authorize)
    if not isinstance(reply.body, dict):
        return _response(reply)
    cause = f"{reply.body['error']}: {reply.body.get('error_description', '')}"
    return HTMLResponse(_REFUSED.substitute(cause=escape(cause)), 400, HEADERS)


@router.post("/oidc/token")
async def oidc_token(request: Request) -> Response:
    return _response(await _answer(request, endpoints.token))


@router.api_route("/oidc/userinfo", methods=["GET", "POST"])
async def oidc_user_info(request: Request) -> Response:
    return _response(await _answer(request, endpoints.user_info))


async def _answer(request: Request, endpoint: Endpoint) -> Reply:
    if request.method == "GET":
        encoded = request.scope["query_string"]
    else:
        encoded = await read_body(request, SMALL_BYTES) if is_form(request) else b""
    parameters = parse_qsl(encoded.decode(errors="replace"))  # an empty parameter counts as omitted (RFC 6749, 3.1)
    message = Message(request.method, parameters, request.headers.get("authorization"))
    return await endpoints.answer(request.state.runtime, endpoint, message)


def _response(reply: Reply) -> Response:
    if isinstance(reply.body, dict):
        return JSONResponse(reply.body, reply.status, reply.headers | HEADERS)
    return Response(None, reply.status, reply.headers | HEADERS)
