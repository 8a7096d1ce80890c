"""Any game as a page in the browser.

`server` listens, `guard` refuses strangers, and `routes` turns a request into an action on a
`table`, of which the `lobby` keeps the open ones. A table's `worker` does what takes time, and
`snapshot` is all that a browser is ever told. The page's own files are in `page/`.
"""
