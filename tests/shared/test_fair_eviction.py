from browserbridge_shared.fair_eviction import FairSet


def test_the_address_with_most_members_loses_its_oldest_first():
    members = FairSet([("first", "quiet"), (1, "flood"), (2, "flood"), (3, "flood")])
    members.add(1, "flood")
    assert (len(members), members.eviction_candidates()) == (4, [2, 3, 1])


def test_a_tie_falls_on_the_address_that_came_first():
    members = FairSet([(1, "early"), (2, "late"), (3, "late")])
    members.discard(2)
    assert members.eviction_candidates() == [1]
    members.discard(1)
    members.discard(3)
    assert (len(members), members.eviction_candidates()) == (0, [])
