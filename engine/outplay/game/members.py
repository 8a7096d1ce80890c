"""The members of a game that the library looks for, by what may rest on them."""

METHODS = "turn", "moves", "perform", "value"
RULE_HOOKS = "weight", "outplay_reset_clocks", "outplay_plies_to_draw"
RULE_SETTINGS = "PLAYERS", "ZERO_SUM", "QUICKEST_WIN", "REPEATS"
# These decide every position's result.
RULES = (*METHODS, *RULE_HOOKS, *RULE_SETTINGS)

# These say something about the rules, and are false if the rules change under them.
SOLVERS_HOOKS = "table_key", "score_bounds", "candidate_moves", "banked_value"
CLAIMS = (
    *SOLVERS_HOOKS,
    *("BEST_RESULT", "VALUE_BOUNDS", "outplay_possible_moves", "outplay_noisy_moves"),
    *("outplay_null_move", "outplay_moves_stay_legal", "outplay_model"),
)

SETTINGS = (*RULE_SETTINGS, "BEST_RESULT", "BOARD_BITS", "VALUE_BOUNDS")
# All that a search may ask for.
SEARCHED = (
    *RULES,
    *(name for name in CLAIMS if name != "outplay_model"),
    *("quiet", "is_over", "revert", "BOARD_BITS", "move_priority", "plies_left"),
    *("outplay_move_promise", "outplay_inputs"),
)
HOOKS = (
    *RULE_HOOKS,
    *(name for name in CLAIMS if name.islower()),
    *("move_priority", "plies_left", "outplay_move_promise", "outplay_inputs"),
)
# With `HIDDEN` these are rules too. Without it, they are names like any other.
OF_HIDDEN = "HIDDEN", "view"
NOTATION = "format_move", "parse_move", "split_moves"
MAKERS = "__init__", "__post_init__", "__new__"


def is_hidden(game: object) -> bool:
    """A game may well have a constant of this name for another purpose."""
    return getattr(game, "HIDDEN", None) is True
