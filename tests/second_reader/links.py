"""A second opinion on the money that is passed on, written from docs/totals.md."""

from collections import Counter, defaultdict

OUTGOING = ("2", "3", "4", "7", "8", "12")


def passed_on(activities, codes, types=("3", "4"), received_as="1", identity=lambda key: key):
    """The dollars that come off a total of all these activities, which are the ones that count, by identifier.

    `identity` joins an organisation's keys. Rings get no floor, so compare only where none needs one.
    """

    def organisation(party, activity):
        key = codes.organisation(*party)
        if key.lower() == activity.reporter[1].strip().lower():
            key = codes.organisation(*activity.reporter)
        return identity(key)

    spent = {name: _sum(activity, types) for name, activity in activities.items()}
    claims = defaultdict(Counter)
    for name, activity in activities.items():
        for each in activity.transactions:
            if each.type in ("1", "11", "13") and each.provider_activity not in ("", name):
                claimed = claims[each.provider_activity, organisation(activity.reporter, activity)]
                claimed[name] += (each.dollars or 0) if each.type == received_as else 0

    paid = defaultdict(Counter)
    for name, activity in activities.items():
        known = {each.receiver_activity for each in activity.transactions if each.type in OUTGOING}
        for each in activity.transactions:
            if each.type not in types or not each.dollars:
                continue
            if each.receiver_activity in activities and each.receiver_activity != name:
                paid[each.receiver_activity][name] += each.dollars
                continue
            claimants = claims.get((name, organisation(each.receiver, activity)), {})
            meant_another = known if each.receiver_activity not in ("", name) else ()
            if claimants := Counter({one: got for one, got in claimants.items() if one not in meant_another}):
                weights = +claimants or +Counter({one: spent[one] for one in claimants}) or Counter(list(claimants))
                for receiver, weight in weights.items():
                    paid[receiver][name] += each.dollars * weight / weights.total()
    return sum(min((+payers).total(), max(0, spent[receiver])) for receiver, payers in paid.items())


def _sum(activity, types):
    return sum(each.dollars or 0 for each in activity.transactions if each.type in types)
