from pcastab_book import swiss
from pcastab_book.ledger.claim import Verdict
from pcastab_book.ledger.swiss import claims


def test_the_verdicts_follow_the_figures():
    found = swiss.stored()
    verdicts = {claim.key: claim.verdict for claim in claims(found)}
    assert verdicts.pop("S1") is Verdict.DEPENDS
    # A variant found afterwards matches Table 2, which does not rescue the method described.
    assert verdicts.pop("S5") is Verdict.DIFFERS
    assert verdicts == dict.fromkeys(["S3", "S9", "S10", "S12"], Verdict.REPRODUCED)

    men, women = found.soldiers.values()
    found.soldiers, found.table_2 = {"male": women, "female": men}, found.table_2 + 9
    assert Verdict.REPRODUCED not in {claim.verdict for claim in claims(found)}
