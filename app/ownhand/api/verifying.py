"""Routes that judge samples."""

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Header, Response
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from typing_extensions import TypedDict

from ownhand.api import examples
from ownhand.api.exchange import Exchange
from ownhand.api.routing import USER, Addressed, Admin, check_query, described, needs
from ownhand.service import verifying
from ownhand.service.errors import InvalidRequest
from ownhand.service.names import Address, ProfileName, Slug, UserName
from ownhand.service.validation import first_fault
from ownhand.service.verdicts import Verdict
from ownhand.service.verifying import Scores

router = APIRouter(tags=["verification"])

LONGEST_IDEMPOTENCY_KEY = 255
_ERRORS = ("collection_not_found", "user_not_found", "damaged", "not_installed")


class _Names(TypedDict):
    collection: Slug
    user: UserName
    profile: ProfileName | None


_NAMES = TypeAdapter(_Names)


async def answer(call: Exchange, collection: str, user: str, query: bytes, *, auto: bool) -> Response:
    """Serve `verify` or `auto`. api/front.py calls this directly, so it does what dependencies do for other routes."""
    (await call.authorise("verify")).require_collection(collection)
    profile = None
    if query:
        pairs = parse_qsl(query.decode("latin-1"), keep_blank_values=True)
        check_query(pairs, {"profile"})
        profile = dict(pairs).get("profile")
    try:
        _NAMES.validate_python({"collection": collection, "user": user, "profile": profile})
    except ValidationError as error:
        raise first_fault(error) from None
    key = call.headers.get(b"idempotency-key") or None
    if key and len(key) > LONGEST_IDEMPOTENCY_KEY:
        raise InvalidRequest("Idempotency-Key", f"can be {LONGEST_IDEMPOTENCY_KEY} characters at most.")
    address = Address(collection, user, profile)
    verdict = await verifying.verify(call.runtime, address, await call.body(), key, auto=auto)
    return Response(to_json(verdict), media_type="application/json")


async def _declared(
    call: Annotated[Exchange, needs("verify")],
    address: Addressed,
    idempotency_key: Annotated[
        str,
        Header(
            alias="Idempotency-Key",
            max_length=LONGEST_IDEMPOTENCY_KEY,
            description="For five minutes, the same key and body get the first reply and count nothing.",
        ),
    ] = "",
) -> None:
    """Declares both calls for the OpenAPI document. api/front.py takes their requests to `answer`."""


router.post(
    USER + "/verify",
    name="verify",
    description="Judge one sample. Every judgement is a 200: read `decision`. Scope: `verify`.",
    response_model=Verdict,
    **described(*_ERRORS, "not_enrolled", "idempotency_conflict", body="VerifyBody", examples=examples.VERIFICATION),
)(_declared)
router.post(
    USER + "/auto",
    name="auto",
    description="As `verify`, but `enrolling` while there is no template. Only `confirm` learns. Scope: `verify`.",
    response_model=Verdict,
    **described(*_ERRORS, "idempotency_conflict", body="VerifyBody", examples=examples.LOGIN),
)(_declared)


@router.post(USER + "/score", **described(*_ERRORS, "not_enrolled", body="ScoreBody", examples=examples.SCORING))
async def score(call: Admin, address: Addressed) -> Scores:
    """Give verify's scores, for evaluation: no record, lockout or replay check. Scope: `admin`."""
    return await verifying.score(call.runtime, address, await call.body())
