"""The one IR that both languages lower to, and the vocabulary in which analyses ask what it means."""
