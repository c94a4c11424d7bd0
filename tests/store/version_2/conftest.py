collect_ignore = ["saved"]  # test_version_2.py runs them, in the folder that they need
