"""The table, receipts, the gate and the papermill runner."""
