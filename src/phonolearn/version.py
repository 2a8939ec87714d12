__version__ = "0.2.0"
EARLIER_VERSIONS = ("0.1.0",)
