"""Keeps the orders for one dataset in sequence, although several are worked on at once and downloads take time."""

import time

from django.db.models import Q

from direct_indexing.models import PushReceipt
from direct_indexing.push.orders import Drop, Push

# Longer than an order can wait in a queue or for its retries.
KEPT_SECONDS = 7 * 24 * 3600


def is_overtaken(order: Push | Drop) -> bool:
    """Returns whether a later order for the same dataset has been carried out already."""
    later = PushReceipt.objects.filter(is_draft=order.is_draft, asked__gt=order.asked)
    if order.publisher:
        later = later.filter(publisher__in=(order.publisher, ""))
    names = {order.uid, order.name} - {""}
    return later.filter(Q(uid__in=names) | Q(name__in=names)).exists()


def was_pushed_before(order: Push) -> bool:
    """Returns whether a recent push of the same dataset succeeded."""
    same = {"is_draft": order.is_draft, "publisher": order.publisher, "name": order.name, "uid": order.uid}
    return PushReceipt.objects.filter(**same).exists()


def record(order: Push | Drop) -> None:
    """Note that the order has been carried out."""
    PushReceipt.objects.filter(asked__lt=time.time() - KEPT_SECONDS).delete()
    PushReceipt.objects.create(
        is_draft=order.is_draft, uid=order.uid, publisher=order.publisher, name=order.name, asked=order.asked
    )
