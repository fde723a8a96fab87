"""The marking desk: a web page on which several people mark a class, question by question."""
