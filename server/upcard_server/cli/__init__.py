"""The command line: it parses, calls and renders.

Commands import what they need when they run, so that `upcard --help` stays quick.
"""
