from rnnviz.ui.frame import show

show("memory")
