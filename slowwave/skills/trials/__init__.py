"""How attempts are graded, compared and judged."""
