"""`circwave --self-test`"""
