from ..envelopes.jsonrpc cimport is_call, role_of
from ..notes cimport Notes
