"""A stand-in for Jira, for the demo, the tests and the benchmarks.

site.py      the site in memory, and the Python API of its people and admins: start here
generate.py  a site from a seed
load.py      a site from exports
server.py    `with serve(site) as url`
config.py    the .env and effort-bot.toml for a site
app.py       logins and routing, to rest/ (the REST API) and pages.py (the HTML)
"""
