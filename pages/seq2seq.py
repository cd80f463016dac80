from rnnviz.ui.frame import show

show("seq2seq")
