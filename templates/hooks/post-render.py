from analysis.rendering.publishing import post_render

post_render()
