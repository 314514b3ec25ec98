"""The .vsix of each platform."""
