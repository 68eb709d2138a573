"""The recipe for pictures as they come: it trains a finder, and a reader of what that finds."""
