"""Plain data and small tools that every layer shares: settings, results, plans and numbers as text."""
