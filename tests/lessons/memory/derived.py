from rnnviz.lessons.memory import experiment as memory


def memory_gradient(shown):
    far = memory.distance(shown.settings)
    return [far, *(10 ** y[x == far] for x, y in shown.curves("distance").values())]


DERIVED = {"gradient": memory_gradient}
