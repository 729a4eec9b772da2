"""Bring courses that earlier releases wrote into today's format. Each earlier format has its own module."""
