"""One HTML file that shows the clusters. `content` is its data, and page.* is the page."""
