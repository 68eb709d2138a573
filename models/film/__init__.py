"""The recipe for radiographs: findings, where each lies, and whether the film is the right kind."""
