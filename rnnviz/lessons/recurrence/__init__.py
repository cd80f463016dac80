from rnnviz.core.lesson import Lesson

LESSON = Lesson("The loop", "What is a hidden state?", "One set of weights, used again at every step of a sequence.")
