-- A database and a role for each kind of server. A relay must not reach the MCP servers' keys.
\getenv relay_password CLUSTER_RELAY_PASSWORD
\getenv mcp_password CLUSTER_MCP_PASSWORD

CREATE ROLE relay LOGIN PASSWORD :'relay_password';
CREATE ROLE mcp LOGIN PASSWORD :'mcp_password';
CREATE DATABASE relay OWNER relay;
CREATE DATABASE mcp OWNER mcp;
REVOKE ALL ON DATABASE relay, mcp FROM PUBLIC;
