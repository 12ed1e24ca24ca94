"""Routes that judge samples."""

import re
from typing import Annotated, TypeAlias
from urllib.parse import unquote_plus

from fastapi import Header
from pydantic import Field, TypeAdapter
from pydantic_core import to_json
from starlette.types import Scope

from ownhand.api import examples
from ownhand.api.call import Call
from ownhand.api.routing import USER, Addressed, Admin, errors, needs, router_for, samples_body
from ownhand.service.names import Address, ProfileName, Slug, UserName
from ownhand.service.verification import verify as verification
from ownhand.service.verification import watch as watching
from ownhand.service.verification.verdicts import Verdict
from ownhand.service.verification.verify import Scores

router = router_for("verification")

_ERRORS = ("collection_not_found", "user_not_found", "damaged", "not_installed")

Verifier: TypeAlias = Annotated[Call, needs("verify")]
Key: TypeAlias = Annotated[str, Field(max_length=255)]
KeyHeader: TypeAlias = Annotated[
    Key,
    Header(
        alias="Idempotency-Key",
        description="For five minutes, the same key and body get the first reply and count nothing.",
    ),
]


@router.post(
    USER + "/verify",
    responses=errors(*_ERRORS, "not_enrolled", "idempotency_conflict"),
    openapi_extra=samples_body("VerifyBody", examples.VERIFICATION),
)
async def verify(call: Verifier, address: Addressed, key: KeyHeader = "") -> Verdict:
    """Judge one sample. Every judgement is a 200: read `decision`. Scope: `verify`.

    A sample that is sent a second time, as by pressing Execute again, is rejected as a `replay`, unless it
    is a short vector of rounded numbers.
    """
    return await verification.verify(
        call.runtime, address, await call.body(), key.encode("latin-1") or None, auto=False
    )


@router.post(
    USER + "/auto",
    responses=errors(*_ERRORS, "idempotency_conflict"),
    openapi_extra=samples_body("VerifyBody", examples.LOGIN),
)
async def auto(call: Verifier, address: Addressed, key: KeyHeader = "") -> Verdict:
    """As `verify`, but `enrolling` while there is no template. Only `confirm` learns. Scope: `verify`."""
    return await verification.verify(call.runtime, address, await call.body(), key.encode("latin-1") or None, auto=True)


@router.post(
    USER + "/watch",
    responses=errors(*_ERRORS, "not_enrolled", "idempotency_conflict"),
    openapi_extra=samples_body("WatchBody", examples.WATCHING),
)
async def watch(call: Verifier, address: Addressed, key: KeyHeader = "") -> watching.Watching:
    """Add new samples to the evidence on a signed-in user's session. Scope: `verify`.

    `stranger` comes with an `attempt_id`, and stays for that session until the attempt is confirmed.
    """
    return await watching.watch(call.runtime, address, await call.body(), key.encode("latin-1") or None)


@router.post(
    USER + "/score",
    responses=errors(*_ERRORS, "not_enrolled"),
    openapi_extra=samples_body("ScoreBody", examples.SCORING),
)
async def score(call: Admin, address: Addressed) -> Scores:
    """Give verify's scores, for evaluation: no record, lockout or replay check. Scope: `admin`."""
    return await verification.score(call.runtime, address, await call.body())


_PATH = re.compile(r"/v1/collections/([^/]+)/users/([^/]+)/(verify|auto|watch)")
_ROUTES = {"verify": verify, "auto": auto, "watch": watch}
_QUERY = re.compile(rb"(?:profile=([^&]*))?")
_PARAMETERS = TypeAdapter(tuple[Slug, UserName, ProfileName | None, Key]).validator


async def shortcut(call: Call, scope: Scope) -> bool:
    """Answer `verify`, `auto` or `watch` directly, or give False to leave the request to FastAPI.

    FastAPI's routing and dependencies would take longer than all the rest of a verify. Only a well-formed request is
    taken here, so FastAPI still answers the others.
    """
    path, query = (
        _PATH.fullmatch(scope["path"], len(scope.get("root_path", ""))),
        _QUERY.fullmatch(scope["query_string"]),
    )
    if scope["method"] != "POST" or not path or not query:
        return False
    address = Address(path[1], path[2], None if query[1] is None else unquote_plus(query[1].decode("latin-1")))
    key = call.headers.get(b"idempotency-key", b"").decode("latin-1")
    if not _PARAMETERS.isinstance_python((*address, key)):
        return False
    call.operation = path[3]
    caller = await call.authenticate()
    caller.require("verify")
    caller.require_collection(address.collection)
    await call.reply(to_json(await _ROUTES[path[3]](call, address, key)))
    return True
