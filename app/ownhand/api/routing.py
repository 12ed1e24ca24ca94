"""What the routes share: who may call them, their parameters, and how their bodies are read and described."""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar

from fastapi import Depends, FastAPI, Path, Query, Request
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, TypeAdapter, WithJsonSchema

from ownhand.api.exchange import Exchange
from ownhand.api.problems import documented
from ownhand.service.errors import InvalidRequest
from ownhand.service.keys import Caller, Scope
from ownhand.service.names import Address, ProfileName, Slug, UserName
from ownhand.service.paging import Paging
from ownhand.service.validation import Strict, parse

T = TypeVar("T")

COLLECTION = "/v1/collections/{collection}"
USER = COLLECTION + "/users/{user}"
SETTINGS_BYTES = 64 * 1024  # for a body that holds no samples

_bearer = HTTPBearer(auto_error=False, scheme_name="key", description="An API key.")


class ProfileBody(Strict):
    profile: ProfileName | None = None


def needs(scope: Scope | None, *, filtered: bool = False) -> Any:
    """Admit keys with this scope. A `filtered` route narrows its own answer to the key's collections."""

    async def admit(request: Request, _documented: Annotated[object, Depends(_bearer)]) -> Exchange:
        exchange: Exchange = request.scope["exchange"]
        request.state.caller = caller = await exchange.authorise(scope)
        if not filtered:
            caller.require_collection(request.path_params.get("collection"))
        check_query(list(request.query_params.multi_items()), _query_names(request.app)[request.scope["route"].name])
        return exchange

    return Depends(admit)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


def check_query(pairs: list[tuple[str, str]], known: set[str]) -> None:
    """A misspelt `profile`, if ignored, would make a call act on another template."""
    seen = set()
    for name, _ in pairs:
        if name not in known or name in seen:
            raise InvalidRequest(name[:64], "is given twice." if name in seen else "is not a parameter of this call.")
        seen.add(name)


@cache
def _query_names(app: FastAPI) -> dict[str, set[str]]:
    return {
        operation["operationId"]: {one["name"] for one in operation.get("parameters", []) if one["in"] == "query"}
        for path in app.openapi()["paths"].values()
        for operation in path.values()
    }


async def read(exchange: Exchange, model: type[T]) -> T:
    return parse(_adapter(model), await exchange.body(SETTINGS_BYTES))  # type: ignore[arg-type, no-any-return]


async def with_body_profile(exchange: Exchange, address: Address) -> Address:
    """Take the profile from a body that the call needn't have."""
    body = await exchange.body(SETTINGS_BYTES, required=False)
    return address.with_profile(parse(_adapter(ProfileBody), body).profile) if body else address


_adapter = cache(TypeAdapter[Any])


def described(*codes: str, body: str | None = None, examples: dict[str, Any] | None = None) -> dict[str, Any]:
    """Give a route's OpenAPI arguments. Routes read their own bodies, after the key is checked, so FastAPI can't."""
    codes += ("unauthorized", "forbidden", "invalid_request", "unavailable", *(("too_large",) if body else ()))
    arguments: dict[str, Any] = {"responses": documented(*codes)}
    if body:
        content = {
            "schema": {"$ref": f"#/components/schemas/{body}"},
            "examples": {name: {"value": value} for name, value in (examples or {}).items()},
        }
        request_body = {"required": body != ProfileBody.__name__, "content": {"application/json": content}}
        arguments["openapi_extra"] = {"requestBody": request_body}
    return arguments


CollectionName: TypeAlias = Annotated[Slug, Path(openapi_examples={"login": {"value": "login"}})]
UserId: TypeAlias = Annotated[UserName, Path(openapi_examples={"ada": {"value": "ada"}})]
Moment: TypeAlias = Annotated[
    Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))] | None,
    WithJsonSchema({"anyOf": [{"type": "string", "format": "date-time"}, {"type": "number"}]}),
    Query(description="RFC 3339, or seconds since the epoch. UTC unless it says otherwise."),
]


def seconds(at: datetime | None) -> float | None:
    return None if at is None else at.timestamp()


async def _address(collection: CollectionName, user: UserId, profile: ProfileName | None = None) -> Address:
    return Address(collection, user, profile)


async def _paging(
    cursor: Annotated[str | None, Query(max_length=2048, description="The previous page's `next_cursor`.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Paging:
    return Paging.of(cursor, limit)


Admin: TypeAlias = Annotated[Exchange, needs("admin")]
Enroller: TypeAlias = Annotated[Exchange, needs("enroll")]
Addressed: TypeAlias = Annotated[Address, Depends(_address)]
Paged: TypeAlias = Annotated[Paging, Depends(_paging)]
