"""OpenID Connect, built on checks. Only clients.py can be imported without loading Authlib."""
