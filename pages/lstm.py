from rnnviz.ui.frame import show

show("lstm")
