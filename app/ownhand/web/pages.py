"""The console and the recorder. These are static files: data comes only through the API, with a key."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, RedirectResponse

STATIC = Path(__file__).parent / "static"

# Python's own table is overlaid with the system's, and browsers refuse a module of the wrong type.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"  # no string can be parsed as markup
)
SECURITY_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_HEADERS = SECURITY_HEADERS | {
    "Cache-Control": "no-cache",  # after an upgrade, modules of two versions must not mix
    "Content-Security-Policy": f"{_POLICY}; form-action 'none'",
}

router = APIRouter()


def _publish(path: str, file: Path, headers: dict[str, str] = _HEADERS) -> None:
    @router.get(path)
    async def page() -> Response:
        return FileResponse(file, headers=headers, media_type=MEDIA_TYPES[file.suffix])


def _redirect(path: str, target: str) -> None:
    """`target` is relative, like every address in the console, so that a proxy may add a prefix."""

    @router.get(path)
    async def redirect() -> Response:
        return RedirectResponse(target)


_redirect("/", "docs")
_redirect("/console/", "../console")
_publish("/console", STATIC / "console" / "index.html")
_publish("/console/base.css", STATIC / "base.css")
for _module in STATIC.glob("*.js"):  # the recorder and its pads, each complete by itself
    _publish(f"/{_module.name}", _module, _HEADERS | {"Access-Control-Allow-Origin": "*"})
for _pattern in ("*.js", "*.css", "*.svg"):
    for _asset in (STATIC / "console").rglob(_pattern):
        _publish(f"/{_asset.relative_to(STATIC).as_posix()}", _asset)
