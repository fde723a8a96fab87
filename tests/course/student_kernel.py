"""A real Jupyter kernel in a released folder, driven as JupyterLab drives it."""

from jupyter_client.manager import start_new_kernel

SETUP = "import math\nimport numpy as np\nimport sympy as sp\nfrom selfcheck import selfcheck"


class Kernel:
    def __init__(self, folder):
        self.folder = folder
        self.manager, self.client = start_new_kernel(cwd=str(folder))
        self.run(SETUP)

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def forget(self):
        """Drop the history of cells and checks, as a restart would."""
        self.run("import sys\nhistory = sys.modules['selfcheck.notebook.live']._history")
        self.run("history.runs.clear(); history.checks.clear()")

    def allow_seconds(self, seconds):
        self.run(f"sys.modules['selfcheck.notebook.limits'].packed_text = lambda _: {seconds}")

    def run(self, source, cell_id=None, on_output=lambda: None):
        """All that the cell shows, as text. Its id is sent as JupyterLab sends it."""
        content = {"code": source, "silent": False, "store_history": True}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self.client.shell_channel.send(request)
        shown, self.html = [], ""
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                break
            if "text" in content:
                on_output()
            shown += [content.get("text", ""), content.get("ename", "")]
            shown.append(content.get("data", {}).get("text/plain", ""))
            self.html += content.get("data", {}).get("text/html", "")
        reply = self.client.get_shell_msg(timeout=120)
        while reply["parent_header"]["msg_id"] != request["msg_id"]:  # left over from start-up
            reply = self.client.get_shell_msg(timeout=120)
        self.lines = "\n".join(filter(None, shown)).splitlines()
        self.status = reply["content"]["status"]
        return " ".join(" ".join(shown).split())
