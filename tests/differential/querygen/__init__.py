"""Generates tables and queries from a seed, and compares Rabbet's answers with DuckDB's.

Every query has one right answer: limits and row numbers come with an order that leaves no visible tie,
finite doubles are small multiples of 1/4, so that their sums are exact in any order, and nothing overflows.
"""
