"""What the project has and says: its files, its tasks, and the instructions that its agents load."""
