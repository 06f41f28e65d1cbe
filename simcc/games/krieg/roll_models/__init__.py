"""The models of delays and partisans."""
