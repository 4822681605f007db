"""A data set's answers, in sentences. They are plain text: the page escapes them."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from gibbs.data.dataset import POOLED
from gibbs.report.display import number, percent
from gibbs.report.selection import answered, lead_site, separate_sites

Tables = Mapping[str, pd.DataFrame]

# Below this share, 95% intervals have plainly failed the back-test.
_POOR_COVERAGE = 0.7
# No back-test looks further ahead than this many times the sample.
_CHECKED_REACH = 10
# Below this mean, a chance says more than a count.
_RARE_FIND = 0.1


class Answer(NamedTuple):
    question: str
    text: str


def answers(tables: Tables) -> list[Answer]:
    outlook = next(lead_site(tables, "outlook").itertuples())
    sentences: dict[str, Iterator[str] | list[str]]
    if math.isnan(outlook.coverage):
        sentences = {"What will more individuals find?": [f"No forecast is given. {outlook.note}"]}
    else:
        sentences = {
            "How complete is the sample?": _completeness(tables, outlook),
            "What will more effort find?": _effort(tables, outlook),
            "When should sampling stop?": _stopping(tables, outlook),
            "How far can this be trusted?": _trust(tables, outlook),
        }
    sentences["What will more sites find?"] = _more_sites(tables)
    sentences["Where to sample next?"] = _next_site(tables)
    joined = (Answer(question, " ".join(parts).strip()) for question, parts in sentences.items())
    return [answer for answer in joined if answer.text]


def _range(lower: float, upper: float) -> str:
    if math.isinf(upper):
        return f"(95% interval: {number(lower)} or more)"
    return f"(95% interval {number(lower)} to {number(upper)})"


def _roughly(count: float) -> str:
    return number(round(float(f"{count:.2g}")))


def _many(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def _finds(row: Any) -> str:
    return f"{number(row.new_species)} new species {_range(row.lower_95, row.upper_95)}"


def _completeness(tables: Tables, outlook: Any) -> Iterator[str]:
    sample = next(lead_site(tables, "summary").itertuples())
    others = answered(separate_sites(tables["outlook"]), "coverage")
    if outlook.site != POOLED:
        yield f"These sites cannot be pooled, so the answers are for “{outlook.site}”."
    pooled = outlook.site == POOLED and len(tables["outlook"]) > 1
    yield (
        f"{'Together, the sites hold' if pooled else 'The sample holds'} "
        f"{_many(sample.individuals, 'individual')} of {number(sample.species)} species."
    )
    interval, width = "", 1.0
    if not math.isnan(outlook.coverage_lower_95):
        lower, upper = outlook.coverage_lower_95, outlook.coverage_upper_95
        width = upper - lower
        interval = f" (95% interval {percent(lower, width)} to {percent(upper, width)})"
    yield (
        f"These species make up {percent(outlook.coverage, width)} of the community's individuals"
        f"{interval}, so the next individual is new with probability "
        f"{percent(1 - outlook.coverage, width)}."
    )
    if len(others) > 1:
        low, high = (others.loc[at] for at in (others.coverage.idxmin(), others.coverage.idxmax()))
        yield (
            f"Site by site, that coverage runs from {percent(low.coverage)} at “{low.site}” to "
            f"{percent(high.coverage)} at “{high.site}”."
        )


def _effort(tables: Tables, outlook: Any) -> Iterator[str]:
    size = lead_site(tables, "summary").individuals.iloc[0]
    yield f"Doubling the sample, with {number(size)} more, should find {_finds(outlook)}."
    for row in (
        lead_site(tables, "forecast", "new_species").nlargest(1, "more_samples").itertuples()
    ):
        if row.more_samples != size:
            yield f"With {number(row.more_samples)} more, expect {_finds(row)}."
    if math.isinf(outlook.wait):
        yield "More likely than not, no species is left to find."
    else:
        wait = _range(outlook.wait_lower_95, outlook.wait_upper_95)
        yield f"The next new species should take {_many(outlook.wait, 'individual')} {wait}."
    if outlook.probability_never >= 0.01:
        yield f"The probability that none is ever found is {percent(outlook.probability_never)}."


def _stopping(tables: Tables, outlook: Any) -> Iterator[str]:
    decisions = {row.decision: row for row in lead_site(tables, "decisions").itertuples()}
    if budget := decisions.get("budget"):
        bought = _many(budget.more_samples, "more individual")
        yield f"The budget buys {bought}, and with them {_finds(budget)}."
    if (stop := decisions.get("stop")) is None:
        yield from (row.note for row in decisions.values() if row.note)
        if math.isfinite(outlook.samples_to_threshold):
            rarity, effort = _roughly(1 / outlook.threshold), _roughly(outlook.samples_to_threshold)
            yield f"Finds fall to one in {rarity} individuals after about {effort} more."
        yield "For the effort that pays best, set cost_per_sample and value_per_species."
    elif stop.more_samples == 0 and not stop.limited_by_budget:
        yield "Stop now: the next individual is expected to cost more than it finds."
    else:
        reason = "the budget ends" if stop.limited_by_budget else "finds no longer cover the cost"
        loss = stop.probability_of_loss
        yield (
            f"Stop after {_many(stop.more_samples, 'more individual')}, when {reason}. They cost "
            f"{number(stop.cost)} and should find {_finds(stop)}. The expected net gain is "
            f"{number(stop.expected_gain, digits=3)}, and the probability of a loss is "
            f"{percent(loss) if loss >= 0.01 else 'under 1%'}."
        )
    size = lead_site(tables, "summary").individuals.iloc[0]
    reach = max((row.more_samples / size for row in decisions.values()), default=0)
    if reach > _CHECKED_REACH:
        yield (
            f"This looks {_roughly(reach)} times as far ahead as the sample is long, where the "
            "forecast rests on its prior. Sample in stages, and run this again after each."
        )


def _trust(tables: Tables, outlook: Any) -> Iterator[str]:
    yield from [outlook.note] if outlook.note else []
    checks = lead_site(tables, "backtest", "interval_coverage")
    if len(checks):
        far = next(checks.nlargest(1, "reach").itertuples())
        times = f"{round(far.reach, 1):g} times ".removeprefix("1 times ")
        held, trials = round(checks.interval_coverage @ checks.repeats), checks.repeats.sum()
        yield (
            f"The forecast was checked on your own data up to {times}the "
            f"size of the part that it was fitted to. That far ahead it missed by "
            f"{number(100 * far.error, digits=2)}% on average, and its 95% interval held in "
            f"{held} of {number(trials)} trials overall. Forecasts beyond about "
            f"{_roughly(far.reach * (far.sample_size + far.more_samples))} more individuals "
            "are unchecked."
        )
        if held < _POOR_COVERAGE * trials:
            yield "The intervals held too seldom: read them as too narrow."
    else:
        cause = " ".join(lead_site(tables, "backtest").note.unique())
        yield f"The forecast could not be checked on your own data. {cause}"
    doubts = lead_site(tables, "sensitivity", "change")
    if len(doubts) and lead_site(tables, "summary").singletons.iloc[0]:
        row = next(doubts.nsmallest(1, "error_share").itertuples())
        yield (
            f"If {row.error_share:.0%} of the species seen once are errors, doubling finds "
            f"{number(row.new_species)} real ones ({row.change:+.0%})."
        )
    yield "All of this supposes that sampling goes on in the same community, in the same way."


def _more_sites(tables: Tables) -> Iterator[str]:
    forecast = answered(tables["presence"], "new_species")
    if len(forecast):
        sites = tables["presence_rarefaction"].sites.max()
        row = next(forecast.loc[[(forecast.more_sites - sites).abs().idxmin()]].itertuples())
        more = _many(row.more_sites, "more site")
        yield f"Expect {_finds(row)} from {more} like the {number(sites)} surveyed."
        yield from dict.fromkeys(filter(None, [row.note, *tables["presence_backtest"].note]))
    elif len(tables["presence_rarefaction"]) > 1:
        yield from tables["presence"].note


def _next_site(tables: Tables) -> Iterator[str]:
    if "next_site" not in tables or len(tables["next_site"]) < 2:
        return
    best = next(tables["next_site"].itertuples())
    if math.isnan(best.expected_new):
        yield f"No advice is given. {best.note}"
        return
    batch = f"a batch of {_many(round(best.batch), 'individual')} there"
    if best.aim == "named-species":
        finds = f"holds the named species with probability {percent(best.probability_any)}"
    else:
        novelty = "new to that site" if best.aim == "new-to-site" else "that no site has shown"
        expected = f"{number(best.expected_new, digits=2)} species {novelty}"
        finds = f"should hold {expected} {_range(best.lower_95, best.upper_95)}"
        if best.expected_new < _RARE_FIND:
            finds = f"has a chance of {percent(best.probability_any)} of a species {novelty}"
    yield (
        f"Go to “{best.site}”: {batch} {finds}. The probability that it is the best site is "
        f"{percent(best.probability_best)}. {best.note}"
    ).strip()
    plan = answered(tables["next_site_plan"], "expected_new")
    unit = "individuals of it" if best.aim == "named-species" else "species"
    for total in plan[plan.site == POOLED].itertuples():
        yield (
            f"The plan below spends {number(total.cost)} at {_many(len(plan) - 1, 'site')}, and "
            f"should find {number(total.expected_new, digits=2)} {unit} "
            f"{_range(total.lower_95, total.upper_95)}."
        )
