"""Runs one page's Python examples in one namespace. Each request and each answer is a line of JSON."""

import contextlib
import doctest
import io
import json
import sys
import traceback

namespace = {"__name__": "__main__"}


def run(language, source):
    if language == "python":
        exec(source, namespace)
        return True
    session = doctest.DocTestParser().get_doctest(source, namespace, "example", None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session, clear_globs=False)
    namespace.update(session.globs)
    return outcome.attempted > 0 and outcome.failed == 0


for request in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
        try:
            succeeded = run(*json.loads(request))
        except Exception:
            traceback.print_exc()
            succeeded = False
    print(json.dumps([succeeded, output.getvalue()]), flush=True)
