"""Routes on the webhook. It hears of all collections, so a key that is limited to some can't use them."""

from ownhand.api.routing import Admin, errors, router_for
from ownhand.service.webhooks import address
from ownhand.service.webhooks.address import Webhook, WebhookChange, WebhookWithSecret

router = router_for("webhook")


@router.put("/v1/webhook")
async def put_webhook(call: Admin, change: WebhookChange) -> WebhookWithSecret:
    """Set where lockouts, replays, scripts, takeovers and erasures are told. Scope: `admin`, on all collections."""
    return await call.runtime.write(address.put, call.runtime.store.ring, call.caller.id, change)


@router.get("/v1/webhook", responses=errors("webhook_not_found"))
async def get_webhook(call: Admin) -> Webhook:
    """Scope: `admin`, on all collections."""
    return await call.runtime.read(address.get, call.runtime.store.ring)


@router.delete("/v1/webhook", status_code=204)
async def delete_webhook(call: Admin) -> None:
    """Stop sending events, and drop those that are pending. Scope: `admin`, on all collections."""
    await call.runtime.write(address.remove, call.caller.id)
