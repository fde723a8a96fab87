"""Reading a Matplotlib figure as panels of traces, and comparing it with the reference's."""
