from ._runtime.session.pending cimport is_id
