def name_of_the_oldest_lstm(shown):
    return [1997]


DERIVED = dict.fromkeys(["reach", "length", "verdict", "factor"], name_of_the_oldest_lstm)
