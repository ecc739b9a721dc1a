"""The asset manifest, downloads and users' asset folders."""
