"""Source files that the jobs in code editors share."""

# 600 lines, with what an editor is tempted to change: indents, tabs, quotes and trailing spaces.
FEES = "".join(
    f"def fee_{n}(amount):\n"
    "    if amount < 0:  \n"
    f"        raise ValueError('Gebühr {n}:\t\"負\" <b>')\n"
    f"    return round(amount * {n} / 1000, 2)\n"
    "\n"
    for n in range(1, 121)
)
OLD_FEE = "    return round(amount * 60 / 1000, 2)"
NEW_FEE = "    if amount > 500:\n        return (30, {'capped': True})\n    return amount * 0.06"
CHANGED_FEES = FEES.replace(OLD_FEE, NEW_FEE)

NEW_FUNCTION = "def total(amounts):\n    for amount in amounts:\n        yield fee_1(amount)\n"
SETTINGS = "service:\n  name: billing\n  retries: 3\n  hosts:\n    - a.example\n    - b.example\n"
CHANGED_SETTINGS = SETTINGS.replace("retries: 3", "retries: 5")
