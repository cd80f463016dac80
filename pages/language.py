from rnnviz.ui.frame import show

show("language")
