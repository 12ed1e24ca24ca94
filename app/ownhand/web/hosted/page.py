"""The hosted page's routes. They all lie under /check/."""

from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import TypeAdapter

from ownhand.service.bodies import check_complexity
from ownhand.service.checks.page import Action, act
from ownhand.service.checks.state import new_token
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.validation import parse
from ownhand.settings import LOGO_TYPES
from ownhand.web.hosted import no_script
from ownhand.web.hosted.http import HEADERS, SMALL_BYTES, is_form, read_body
from ownhand.web.pages import MEDIA_TYPES, STATIC

MOST_BYTES = 1024 * 1024  # a signature of the most points, with room to spare

_ACTION = TypeAdapter(Action)
_ASSETS = {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*") if file.suffix in (".css", ".js")}
_ASSET_HEADERS = HEADERS | {"Cache-Control": "no-cache"}

router = APIRouter(prefix="/check")


@router.get("/static/logo")
async def check_logo(request: Request) -> Response:
    if not (logo := _runtime(request).store.settings.logo):
        raise HTTPException(404)
    headers = HEADERS | {"Cache-Control": "max-age=3600"}
    return FileResponse(logo, headers=headers, media_type=LOGO_TYPES[logo.suffix.lower()])


@router.get("/static/{name:path}")
async def check_asset(name: str) -> Response:
    if not (file := _ASSETS.get(name)):
        raise HTTPException(404)
    return FileResponse(file, headers=_ASSET_HEADERS, media_type=MEDIA_TYPES[file.suffix])


@router.get("/{token}")
async def check_page(request: Request, token: str) -> Response:
    """Fetching the page changes nothing, so a link preview doesn't use the link up."""
    response = FileResponse(STATIC / "check" / "index.html", headers=HEADERS, media_type="text/html")
    name = _cookie_name(request)
    if not request.cookies.get(name):
        response.set_cookie(name, new_token(), secure=name.startswith("__Host-"), httponly=True, samesite="lax")
    return response


@router.post("/{token}")
async def check_action(request: Request, token: str) -> Response:
    runtime, cookie = _runtime(request), request.cookies.get(_cookie_name(request))
    body = await read_body(request, SMALL_BYTES if is_form(request) else MOST_BYTES)
    if is_form(request):
        return await no_script.go_on(runtime, token, cookie, dict(parse_qsl(body.decode(errors="replace"))))
    check_complexity("verify", body)
    view = await act(runtime, token, cookie, parse(_ACTION, body))
    settings = runtime.store.settings
    brand = {"name": settings.site_name, "logo": settings.logo is not None, "privacy_url": settings.privacy_url}
    return JSONResponse(view.model_dump() | {"brand": brand}, headers=HEADERS)


def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.state.runtime
    return runtime


def _cookie_name(request: Request) -> str:
    """The prefix keeps a neighbouring host from planting a cookie whose value it knows. It needs HTTPS."""
    is_secure = (_runtime(request).store.settings.base_url or "").lower().startswith("https:")
    return "__Host-ownhand-browser" if is_secure else "ownhand-browser"
