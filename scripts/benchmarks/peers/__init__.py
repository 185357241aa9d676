"""Peers written in Python, each run as a process of its own."""
