from rnnviz.ui import home

home.show()
