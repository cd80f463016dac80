def flow_reach(shown):
    return [1997]


def flow_length(shown):
    return [1997]


DERIVED = {"reach": flow_reach, "length": flow_length}
