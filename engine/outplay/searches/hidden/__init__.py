"""The searches of games with hidden information. `outplay.hidden` drives them.

A move is known by its hash, which is the same in every world. A player's *key* is a hash of all
that it has seen and done, and so names its information set.
"""

from outplay.searches.hidden.cfr import CFR
from outplay.searches.hidden.histories import HistoriesState, list_histories, survey
from outplay.searches.hidden.ismcts import ISMCTS
from outplay.searches.hidden.metropolis import walk
from outplay.searches.hidden.observing import RULE_CALLS
from outplay.searches.hidden.regrowth import regrow
from outplay.searches.hidden.sequence_form import SEQUENCE_FORM
from outplay.searches.search import Search

HISTORIES = Search("histories", HistoriesState, (survey, list_histories, walk, regrow), RULE_CALLS)
HIDDEN_SEARCHES = HISTORIES, ISMCTS, SEQUENCE_FORM, CFR
